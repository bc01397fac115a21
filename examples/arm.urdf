<?xml version="1.0"?>
<!-- A made-up arm of six hinges, in metres and radians. -->
<robot name="arm">
  <link name="link0"/>
  <link name="link1"/>
  <link name="link2"/>
  <link name="link3"/>
  <link name="link4"/>
  <link name="link5"/>
  <link name="link6"/>
  <joint name="waist" type="revolute">
    <parent link="link0"/> <child link="link1"/>
    <origin xyz="0 0 0.1"/> <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="50" velocity="2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="link1"/> <child link="link2"/>
    <origin xyz="0 0 0.15"/> <axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.8" effort="50" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="link2"/> <child link="link3"/>
    <origin xyz="0 0 0.35"/> <axis xyz="0 1 0"/>
    <limit lower="0.1" upper="2.8" effort="50" velocity="2"/>
  </joint>
  <joint name="forearm" type="revolute">
    <parent link="link3"/> <child link="link4"/>
    <origin xyz="0 0 0.1"/> <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="50" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="link4"/> <child link="link5"/>
    <origin xyz="0 0 0.25"/> <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="50" velocity="2"/>
  </joint>
  <joint name="flange" type="revolute">
    <parent link="link5"/> <child link="link6"/>
    <origin xyz="0 0 0.08"/> <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="50" velocity="2"/>
  </joint>
</robot>
